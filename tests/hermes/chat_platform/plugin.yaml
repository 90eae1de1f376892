---
name: testchat
description: A chat platform for tests.
kind: platform
