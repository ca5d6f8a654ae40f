{{- range $name, $part := include "fleetview.parts" . | fromYaml }}
{{- $this := list $ $name }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "fleetview.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "fleetview.selector" $this | nindent 4 }}
  ports:
    {{- if $part.api }}
    - {name: http, port: 80, targetPort: http}
    {{- end }}
    - {name: metrics, port: 9090, targetPort: metrics}
{{- if and $part.api $part.values.ingress.host }}
{{- $ingress := $part.values.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "fleetview.metadata" $this | nindent 2 }}
  annotations: {{ toJson $ingress.annotations }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      {{- with $ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "fleetview.name" $this }}, port: {name: http}}
{{- end }}
{{- end }}
