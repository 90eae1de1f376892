---
# Publishing is permanent and costs TRAC. It is closed for Prime Agent unless you open it, but open for Hermes.
hermes_adapter_allow_direct_publish: false
