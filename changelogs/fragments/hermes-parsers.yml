minor_changes:
  - hermes_adapter, hermes_health - the target needs neither PyYAML, python-dotenv nor Hermes itself. The controller's
    YAML parser travels with the call.
  - hermes_adapter - steps and messages say that a memory provider is selected, where they said elected.
