{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- range $name, $part := include "fleetview.parts" . | fromYaml }}
{{- $this := list $ $name }}
{{- $callers := ternary $part.values.ingressFrom $policy.ingressFrom (hasKey $part.values "ingressFrom") }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "fleetview.metadata" $this | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "fleetview.selector" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty `from` would admit everyone, so such a rule is left out. */}}
  ingress:
    {{- if and $part.api $callers }}
    - ports: [{protocol: TCP, port: 8080}]
      from: {{ toJson $callers }}
    {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{protocol: TCP, port: 9090}]
      from: {{ toJson . }}
    {{- end }}
  egress:
    {{- include "fleetview.egress.dns" $ | nindent 4 }}
    {{- if $part.login }}
    {{- include "fleetview.egress.database" $ | nindent 4 }}
    {{- end }}
    {{- if or $part.account $part.oidc }}
    {{- include "fleetview.egress.https" $ | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
