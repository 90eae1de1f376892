---
minor_changes:
  - prime_adapter, hermes_adapter - recall and ``memory_search`` read a local SQLite FTS5 index, so they stay fast in a
    large memory and answer while the node is down. They ignore accents and Unicode forms, and know scripts without
    spaces and the parts of identifiers. A prompt about nothing in memory usually gets no block.
  - prime_health, hermes_health - the check ``recall`` says when recall is behind or off.
  - prime_adapter, hermes_adapter - ``dkg_status`` gives ``contextGraphCount``, and of more than 20 graphs only the
    agent's own.
bugfixes:
  - prime_adapter - a recalled block keeps its place in later requests. It used to vanish, which threw away the model
    provider's prompt cache.
  - prime_adapter, hermes_adapter - recall no longer stops, in silence, at about 10,000 turns.
  - prime_adapter, hermes_adapter - ``memory_search`` finds the body of an imported Markdown file, and a turn that
    failed and was then stored is recalled with its final reply.
