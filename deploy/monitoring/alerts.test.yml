# promtool test rules alerts.test.yml
# In each case all is well for the first hour, and the fault has set in by the fourth.
rule_files: [alerts.yml]
evaluation_interval: 5m

tests:
  - interval: 1m
    input_series:
      - series: up{job="memvault-api"}
        values: 1x60 0x180
    alert_rule_test:
      - { alertname: MemvaultServiceDown, eval_time: 1h }
      - alertname: MemvaultServiceDown
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: critical, job: memvault-api }
            exp_annotations:
              summary: "memvault-api does not answer."
              action: "After a reboot, run `memvault unlock` on the client."

  - interval: 1m
    input_series:
      - series: up{job="memvault-worker"}
        values: 1x60 stale
    alert_rule_test:
      - { alertname: MemvaultNoWorker, eval_time: 1h }
      - alertname: MemvaultNoWorker
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, job: memvault-worker }
            exp_annotations:
              summary: "No worker is running."
              action: "Run `memvault worker list`, and read the worker's log."

  - interval: 1m
    input_series:
      - series: memvault_request_seconds_count{job="memvault-api",route="/v1/recall",status="200"}
        values: 0+10x240
      - series: memvault_request_seconds_count{job="memvault-api",route="/v1/recall",status="500"}
        values: 0x60 0+1x180
      - series: memvault_request_seconds_count{job="memvault-api",route="/ready",status="503"}
        values: 0+10x240
    alert_rule_test:
      - { alertname: MemvaultRequestsFailing, eval_time: 1h }
      - alertname: MemvaultRequestsFailing
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: critical, job: memvault-api }
            exp_annotations:
              summary: "Over 5% of the requests to memvault-api fail."
              action: "Its log says where."

  - interval: 1m
    input_series:
      - series: memvault_request_seconds_bucket{route="/v1/recall",le="2.5"}
        values: 0+10x60 600x180
      - series: memvault_request_seconds_bucket{route="/v1/recall",le="10.0"}
        values: 0+10x240
      - series: memvault_request_seconds_bucket{route="/v1/recall",le="+Inf"}
        values: 0+10x240
    alert_rule_test:
      - { alertname: MemvaultRecallSlow, eval_time: 1h }
      - alertname: MemvaultRecallSlow
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "One recall in twenty takes over 2.5 seconds."
              action: "`memvault recall --explain` shows which engines answered."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="clock"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultClockDoubted, eval_time: 1h }
      - alertname: MemvaultClockDoubted
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, topic: clock }
            exp_annotations:
              summary: "The clock leapt, or is behind the ledger."
              action: "Set it right, or run `memvault clock --confirm`."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="policy"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultSettingOverruled, eval_time: 1h }
      - alertname: MemvaultSettingOverruled
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, topic: policy }
            exp_annotations:
              summary: "A setting differs from the vault's policy."
              action: "`memvault policy` says which."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="stalled_jobs"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultJobsStalled, eval_time: 1h }
      - alertname: MemvaultJobsStalled
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, topic: stalled_jobs }
            exp_annotations:
              summary: "Jobs wait, and nothing runs them."
              action: "Run `memvault jobs`, and read the api's log."

  - interval: 1m
    input_series:
      - series: memvault_jobs{kind="embed",state="dead"}
        values: 0x60 2x180
      - series: memvault_jobs{kind="embed",state="waiting"}
        values: 9x240
    alert_rule_test:
      - { alertname: MemvaultJobsDead, eval_time: 1h }
      - alertname: MemvaultJobsDead
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, kind: embed }
            exp_annotations:
              summary: "Some embed jobs failed for good."
              action: "`memvault status` says why, and `memvault jobs --retry` tries again."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="provider"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultProviderHeld, eval_time: 1h }
      - alertname: MemvaultProviderHeld
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, topic: provider }
            exp_annotations:
              summary: "The provider is down, or its login has expired."
              action: "`memvault status` says which."

  - interval: 1m
    input_series:
      - series: memvault_projection_up{projection="graph"}
        values: 1x60 0x180
    alert_rule_test:
      - { alertname: MemvaultProjectionDown, eval_time: 1h }
      - alertname: MemvaultProjectionDown
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, projection: graph }
            exp_annotations:
              summary: "The projection graph is down."
              action: "Run `memvault projection list`. Recall works without it."

  - interval: 1m
    input_series:
      - series: memvault_projection_lag_entries{projection="graph"}
        values: 0x60 2000+1x180
      - series: memvault_projection_lag_entries{projection="hindsight"}
        values: 90000-100x240
    alert_rule_test:
      - { alertname: MemvaultProjectionLagging, eval_time: 1h }
      - alertname: MemvaultProjectionLagging
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, projection: graph }
            exp_annotations:
              summary: "The projection graph is behind, and not catching up."
              action: "Run `memvault projection resync graph`."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="backup_overdue"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultBackupOverdue, eval_time: 1h }
      - alertname: MemvaultBackupOverdue
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: critical, topic: backup_overdue }
            exp_annotations:
              summary: "The backup is overdue."
              action: "Read the backup service's log."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="backup_failed"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultBackupFailed, eval_time: 1h }
      - alertname: MemvaultBackupFailed
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: critical, topic: backup_failed }
            exp_annotations:
              summary: "The scheduled backup or its trial restore failed."
              action: "`memvault status` says why."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="pull_overdue"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultOffServerCopyOverdue, eval_time: 1h }
      - alertname: MemvaultOffServerCopyOverdue
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, topic: pull_overdue }
            exp_annotations:
              summary: "No client has pulled a backup for three days."
              action: "Run `memvault backup pull DIR` on the client."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="lost_entries"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultEntriesLost, eval_time: 1h }
      - alertname: MemvaultEntriesLost
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: critical, topic: lost_entries }
            exp_annotations:
              summary: "The ledger is shorter than it was."
              action: "Run `memvault verify`, and restore a backup."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="low_disk"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultDiskLow, eval_time: 1h }
      - alertname: MemvaultDiskLow
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: critical, topic: low_disk }
            exp_annotations:
              summary: "A disk is nearly full."
              action: "`memvault status` says which."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="damage"}
        values: 0x60 1x60
    alert_rule_test:
      - { alertname: MemvaultDamaged, eval_time: 1h }
      - alertname: MemvaultDamaged
        eval_time: 2h
        exp_alerts:
          - exp_labels: { severity: critical, topic: damage }
            exp_annotations:
              summary: "Part of the vault is damaged, and is withheld."
              action: "Run `memvault mend`, and check the disk."

  - interval: 1m
    input_series:
      - series: memvault_warning{topic="silent_capture"}
        values: 0x60 1x180
    alert_rule_test:
      - { alertname: MemvaultCaptureSilent, eval_time: 1h }
      - alertname: MemvaultCaptureSilent
        eval_time: 4h
        exp_alerts:
          - exp_labels: { severity: warning, topic: silent_capture }
            exp_annotations:
              summary: "No agent's session has been captured for days."
              action: "Run `memvault doctor` on the client."
