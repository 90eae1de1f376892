---
# ansible-galaxy collection install -r requirements.yml
collections:
  - name: ../.. # this checkout. In a project of your own, its git address and a version
    type: dir
