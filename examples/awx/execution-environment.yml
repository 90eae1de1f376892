---
version: 3
images:
  base_image:
    name: fedora:44
dependencies:
  python_interpreter:
    package_system: python3
  ansible_core:
    package_pip: ansible-core>=2.19
  ansible_runner:
    package_pip: ansible-runner
  system: [openssh-clients]
  galaxy:
    collections:
      - name: dkg-fleet-2.0.0.tar.gz
        type: file
additional_build_files:
  - src: dkg-fleet-2.0.0.tar.gz # from `make dist`
    dest: .
