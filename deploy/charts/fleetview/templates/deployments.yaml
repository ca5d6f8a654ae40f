{{- range $name, $part := include "fleetview.parts" . | fromYaml }}
{{- $this := list $ $name }}
{{- $volumes := include "fleetview.volumes" (list $ $part) | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "fleetview.metadata" $this | nindent 2 }}
spec:
  {{- if $part.single }}
  # Two with different settings would undo each other's work.
  replicas: 1
  strategy: {type: Recreate}
  {{- else }}
  replicas: {{ $part.values.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "fleetview.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "fleetview.selector" $this | nindent 8 }}
      {{- $annotations := $.Values.podAnnotations | default dict }}
      {{- if and $part.account $.Values.garden.server }}
      {{- /* A process reads its kubeconfig once. */}}
      {{- $annotations = merge (dict "checksum/kubeconfig" (include "fleetview.kubeconfig" $ | sha256sum)) $annotations }}
      {{- end }}
      annotations: {{ toJson $annotations }}
    spec:
      {{- include "fleetview.pod" $ | nindent 6 }}
      automountServiceAccountToken: false
      # Longer than the pause before stopping plus SHUTDOWN_TIMEOUT.
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "fleetview.selector" $this | nindent 14 }}
      containers:
        - {{- include "fleetview.container" (list $ $part.binary) | nindent 10 }}
          args: {{ $part.args | default list | toJson }}
          env:
            {{- range $key, $needed := dict "DATABASE_URL" $part.login "JWT_SECRET" $part.tokens "SESSION_SECRET" $part.oidc "OIDC_CLIENT_SECRET" $part.oidc }}
            {{- if $needed }}
            - name: {{ $key }}
              valueFrom:
                secretKeyRef:
                  name: {{ $part.values.secret | quote }}
                  key: {{ $key }}
                  {{- if and $part.oidc (has $key (list "JWT_SECRET" "OIDC_CLIENT_SECRET")) }}
                  optional: true
                  {{- end }}
            {{- end }}
            {{- end }}
            {{- range $key, $value := include "fleetview.settings" (list $ $part) | fromYaml }}
            - {name: {{ $key }}, value: {{ quote $value }}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: {{ $part.readiness | default "/readyz" }}, port: http}
            timeoutSeconds: 5
          {{- if $part.api }}
          # Gives the ingress time to stop sending before the listener closes.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          resources: {{ toJson $part.values.resources }}
      {{- include "fleetview.mounts" $volumes | nindent 6 }}
{{- if gt (int $part.values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "fleetview.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "fleetview.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
