# For a Prometheus that has joined the stack's network `inside`. See docs/operate/settings.md.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: memvault-api
    static_configs: [{ targets: ["api:8765"] }]
  - job_name: memvault-web
    static_configs: [{ targets: ["web:4310"] }]
  - job_name: memvault-graphd
    static_configs: [{ targets: ["graphd:8787"] }]
  - job_name: memvault-backup
    static_configs: [{ targets: ["backup:9102"] }]
  - job_name: memvault-worker
    dns_sd_configs: [{ names: [worker], type: A, port: 9101 }] # One address for each worker.
