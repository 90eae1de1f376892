---
name: dkg
description: Lasting memory and shared knowledge on this machine's OriginTrail DKG node.
kind: exclusive
