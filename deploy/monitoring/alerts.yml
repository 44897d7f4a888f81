# The warnings' thresholds are the vault's own settings, so these alerts and `memvault status` agree.
groups:
  - name: memvault
    rules:
      - alert: MemvaultServiceDown
        expr: up{job=~"memvault-.+"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.job }} does not answer."
          action: "After a reboot, run `memvault unlock` on the client."

      - alert: MemvaultNoWorker
        expr: absent(up{job="memvault-worker"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "No worker is running."
          action: "Run `memvault worker list`, and read the worker's log."

      - alert: MemvaultRequestsFailing
        expr: |
          sum by (job) (rate(memvault_request_seconds_count{status=~"5..", route!="/ready"}[10m]))
            / sum by (job) (rate(memvault_request_seconds_count{route!~"/health|/ready|/metrics"}[10m])) > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Over 5% of the requests to {{ $labels.job }} fail."
          action: "Its log says where."

      - alert: MemvaultRecallSlow
        expr: |
          histogram_quantile(0.95, sum by (le) (rate(memvault_request_seconds_bucket{route="/v1/recall"}[10m]))) > 2.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "One recall in twenty takes over 2.5 seconds."
          action: "`memvault recall --explain` shows which engines answered."

      - alert: MemvaultJobsStalled
        expr: memvault_warning{topic="stalled_jobs"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Jobs wait, and nothing runs them."
          action: "Run `memvault jobs`, and read the api's log."

      - alert: MemvaultJobsDead
        expr: sum by (kind) (memvault_jobs{state="dead"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Some {{ $labels.kind }} jobs failed for good."
          action: "`memvault status` says why, and `memvault jobs --retry` tries again."

      - alert: MemvaultProviderHeld
        expr: memvault_warning{topic="provider"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The provider is down, or its login has expired."
          action: "`memvault status` says which."

      - alert: MemvaultProjectionDown
        expr: memvault_projection_up == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The projection {{ $labels.projection }} is down."
          action: "Run `memvault projection list`. Recall works without it."

      - alert: MemvaultProjectionLagging
        expr: |
          min_over_time(memvault_projection_lag_entries[1h]) > 1000
            and deriv(memvault_projection_lag_entries[1h]) >= 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The projection {{ $labels.projection }} is behind, and not catching up."
          action: "Run `memvault projection resync {{ $labels.projection }}`."

      - alert: MemvaultBackupOverdue
        expr: memvault_warning{topic="backup_overdue"} == 1
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The backup is overdue."
          action: "Read the backup service's log."

      - alert: MemvaultBackupFailed
        expr: memvault_warning{topic="backup_failed"} == 1
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The scheduled backup or its trial restore failed."
          action: "`memvault status` says why."

      - alert: MemvaultOffServerCopyOverdue
        expr: memvault_warning{topic="pull_overdue"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "No client has pulled a backup for three days."
          action: "Run `memvault backup pull DIR` on the client."

      - alert: MemvaultEntriesLost
        expr: memvault_warning{topic="lost_entries"} == 1
        labels: { severity: critical }
        annotations:
          summary: "The ledger is shorter than it was."
          action: "Run `memvault verify`, and restore a backup."

      - alert: MemvaultClockDoubted
        expr: memvault_warning{topic="clock"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The clock leapt, or is behind the ledger."
          action: "Set it right, or run `memvault clock --confirm`."

      - alert: MemvaultSettingOverruled
        expr: memvault_warning{topic="policy"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A setting differs from the vault's policy."
          action: "`memvault policy` says which."

      - alert: MemvaultDiskLow
        expr: memvault_warning{topic="low_disk"} == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "A disk is nearly full."
          action: "`memvault status` says which."

      - alert: MemvaultDamaged
        expr: memvault_warning{topic="damage"} == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Part of the vault is damaged, and is withheld."
          action: "Run `memvault mend`, and check the disk."

      - alert: MemvaultCaptureSilent
        expr: memvault_warning{topic="silent_capture"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "No agent's session has been captured for days."
          action: "Run `memvault doctor` on the client."
