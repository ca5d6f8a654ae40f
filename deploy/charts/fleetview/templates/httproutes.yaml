{{- range $name, $part := include "fleetview.parts" . | fromYaml }}
{{- $this := list $ $name }}
{{- $route := $part.values.httpRoute | default dict }}
{{- if or $route.host $route.parentRefs }}
{{- if not (and $route.host $route.parentRefs) }}
  {{- fail (printf "the httpRoute of %s needs both host and parentRefs" $name) }}
{{- end }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "fleetview.metadata" $this | nindent 2 }}
  annotations: {{ $route.annotations | default dict | toJson }}
spec:
  parentRefs: {{ toJson $route.parentRefs }}
  hostnames: [{{ quote $route.host }}]
  rules:
    - backendRefs:
        - {name: {{ include "fleetview.name" $this }}, port: 80}
      {{- if eq $name "organization-api" }}
      # Many gateways end a request after 15 seconds, which would cut the streams.
      timeouts: {request: 0s}
      {{- end }}
{{- end }}
{{- end }}
