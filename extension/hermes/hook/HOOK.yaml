---
name: dkg-mode-b
description: Serves Prismer's Mode B contract on 127.0.0.1, in front of this gateway's own API.
events:
  - gateway:startup
