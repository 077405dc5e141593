# Adds hookline to an Alertmanager, beside the receivers that it has. The token is the one that
# [source prom] in hookline.conf reads.
route:
  receiver: existing
  routes:
    - receiver: hookline
      group_wait: 0s
      group_interval: 5s
      continue: true
    - receiver: existing

receivers:
  - name: existing
  - name: hookline
    webhook_configs:
      - url: http://127.0.0.1:8471/hook/prom
        send_resolved: true
        http_config:
          authorization:
            credentials_file: /etc/hookline/prom.token
