# Prometheus rules for `uncoretop serve`, scraped as the job "uncoretop". The thresholds are
# uncoretop's own findings, so that the alerts and the screen agree. The demo raises no alert
# about hardware.
groups:
  - name: uncoretop
    rules:
      - alert: UncoretopDown
        expr: up{job="uncoretop"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "uncoretop on {{ $labels.instance }} cannot be scraped"

      - alert: UncoretopStalled
        expr: rate(uncoretop_measured_seconds_total[10m]) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "uncoretop on {{ $labels.instance }} answers, but its figures are old"

      - alert: UncoretopMetricLost
        expr: uncoretop_coverage_ratio == 0 and max_over_time(uncoretop_coverage_ratio[1d]) > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.metric }} is no longer counted on {{ $labels.instance }}"
          description: "Another profiler may hold its counters. Run 'uncoretop doctor' there."

      - alert: UncoretopSaturated
        expr: uncoretop_finding{id=~"(mem|upi|pcie)-saturated", demo=""}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.place }} on {{ $labels.instance }} is near its limit"
          description: "The finding {{ $labels.id }} has stood for 15 minutes."

      - alert: UncoretopLinkDowngraded
        expr: uncoretop_finding{id="pcie-link-downgraded", demo=""}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has a slow or narrow link"
          description: "Reseat the card at {{ $labels.place }}, and check the slot."

      - alert: UncoretopHardwareFault
        expr: uncoretop_finding{id=~"thermal-throttled|mem-errors", demo=""}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.id }} at {{ $labels.place }} on {{ $labels.instance }}"
          description: "Check the server's cooling, power supplies and DIMMs in the BMC's event log."

      - alert: UncoretopWaste
        expr: >-
          uncoretop_finding{demo="",
          id=~"cha-hot-slice|sf-conflicts|mem-imbalance|numa-remote|ddio-misses|iotlb-misses"}
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.id }} at {{ $labels.place }} on {{ $labels.instance }}"
          description: "Run uncoretop there for the evidence, and what to try."
