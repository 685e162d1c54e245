# Prometheus alert rules for Parley. Run parley diagnose for the details of any of them.
groups:
  - name: parley
    rules:
      - alert: ParleyNotServing
        expr: max by (job) (parley_serving) == 0 or absent(parley_serving)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No Parley broker serves. See its log."}
      - alert: ParleySendsRefused
        expr: parley_problems{code=~"sends-refused|disk-full|queue-full"} > 0 or increase(parley_sends_refused_total[2m]) > 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Parley refuses sends, for want of heap, disk or quota."}
      - alert: ParleyStoreFailing
        expr: parley_problems{code="store-failing"} > 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Parley cannot write to its data directory."}
      - alert: ParleyGroupsFailing
        expr: parley_problems{code=~"group-failing|group-parked"} > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Consumers keep failing. sys.failing_groups has the cause."}
      - alert: ParleyQueueDisabled
        expr: parley_problems{code="queue-disabled"} > 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A queue is disabled."}
      - alert: ParleyTransactionStuck
        expr: parley_problems{code=~"transaction-stuck|in-doubt|database-history"} > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A transaction holds up other work ({{ $labels.code }})."}
      - alert: ParleyTransmissionStuck
        expr: parley_problems{code="transmission-stuck"} > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Messages cannot reach their service."}
      - alert: ParleyOutboxStopped
        expr: parley_problems{code=~"outbox-stopped|outbox-blocked"} > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Messages wait in or for PostgreSQL. sys.dm_broker_outboxes has the cause."}
      - alert: ParleyOutboxBehind
        expr: parley_problems{code=~"outbox-behind|outbox-bloated"} > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "An outbox has a backlog, or cannot be vacuumed."}
      - alert: ParleyNoReader
        expr: parley_problems{code="no-reader"} > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Messages wait on a queue or subscription that nobody reads."}
      - alert: ParleyDeadLetters
        expr: parley_problems{code="dead-letters"} > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "ParleyDeadLetters has messages."}
      - alert: ParleyRoomShort
        expr: parley_memory_used_bytes / parley_memory_limit_bytes > 0.8 or parley_problems{code="disk-filling"} > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Parley's heap or disk is filling."}
      - alert: ParleyNodeDown
        expr: parley_problems{code=~"node-down|node-behind"} > 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "A node of the cluster is down or behind."}
