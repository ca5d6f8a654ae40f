{{/*
fleetview.parts gives the deployables that are switched on, by name, as YAML.
Each has its values and what it needs, from which the other templates derive its
settings, Secret, mounts and network policy. Its login is in the database, and its account in the garden.
*/}}
{{- define "fleetview.parts" -}}
{{- $v := .Values -}}
{{- if and $v.collector.enabled (not $v.staffApi.enabled) -}}
  {{- fail "collector.enabled needs staffApi.enabled: the staff API is where failed collections show" -}}
{{- end -}}
{{- $gardener := eq (toString $v.source) "gardener" -}}
{{- if and $gardener $v.organizationApi.enabled -}}
  {{- fail "organizationApi.enabled needs the source fundament: a plain Gardener has no tenant tokens" -}}
{{- end -}}
{{- if and $v.garden.projectSelector (not $gardener) -}}
  {{- fail "garden.projectSelector needs the source gardener" -}}
{{- end -}}
{{- if or $v.staffApi.gardenTokenSecret $v.publicApi.gardenTokenSecret -}}
  {{- fail "gardenTokenSecret is for collector, organizationApi and gardenAccess: no other part reaches the garden" -}}
{{- end -}}
{{- $collects := and $v.staffApi.enabled (ne (toString $v.collector.enabled) "false") -}}
{{- $publicHost := or ($v.publicApi.ingress | default dict).host ($v.publicApi.httpRoute | default dict).host -}}
{{- $public := and (ne (toString $v.publicApi.enabled) "false") (or $v.publicApi.enabled $publicHost (not $gardener)) -}}
{{- $subjects := $v.gardenAccess.extraSubjects -}}
{{- $parts := dict -}}

{{- if $collects -}}
  {{- $subjects = append $subjects (printf "%s/fleetview-collector" $v.garden.serviceAccountNamespace) -}}
  {{- $_ := set $parts "collector" (dict "values" $v.collector "binary" "collector" "args" (list "run") "login" "fleetview_collector" "account" "fleetview-collector" "prometheus" true) -}}
{{- else if or $v.staffApi.enabled (and $gardener $public) -}}
  {{- /* These read the catalog, which something must keep. */ -}}
  {{- $_ := set $parts "sync" (dict "values" (merge (dict "replicas" 1) $v.collector) "binary" "collector" "args" (list "sync") "login" "fleetview_collector" "account" (ternary "fleetview-collector" "" $gardener)) -}}
{{- end -}}
{{- if $v.staffApi.enabled -}}
  {{- $oidc := not (empty (get ($v.staffApi.env | default dict) "OIDC_ISSUER_URL")) -}}
  {{- range ternary (list "OIDC_CLIENT_ID" "OIDC_REDIRECT_URL" "OIDC_ALLOWED_GROUPS") list $oidc -}}
    {{- $_ := get $v.staffApi.env . | required (printf "staffApi.env.%s is required with OIDC_ISSUER_URL" .) -}}
  {{- end -}}
  {{- $_ := set $parts "staff-api" (dict "values" $v.staffApi "binary" "platform-admin-api" "api" true "login" "fleetview_staff_api" "tokens" true "oidc" $oidc) -}}
{{- end -}}
{{- if $public -}}
  {{- /* It stays ready without its database, so that visitors get its error page and not the ingress's. */ -}}
  {{- $_ := set $parts "public-api" (dict "values" $v.publicApi "binary" "platform-public-api" "api" true "login" "fleetview_public_api" "readiness" "/livez") -}}
{{- end -}}
{{- if $v.organizationApi.enabled -}}
  {{- $subjects = append $subjects (printf "%s/fleetview-organization-api" $v.garden.serviceAccountNamespace) -}}
  {{- $_ := set $parts "organization-api" (dict "values" $v.organizationApi "binary" "organization-api" "api" true "login" "fleetview_tenant_api" "tokens" true "account" "fleetview-organization-api" "prometheus" true) -}}
{{- end -}}
{{- if and $v.gardenAccess.enabled $subjects -}}
  {{- $_ := set $parts "garden-access" (dict "values" $v.gardenAccess "binary" "garden-access" "account" "fleetview-garden-access" "single" true "subjects" $subjects) -}}
{{- end -}}
{{- toYaml $parts -}}
{{- end -}}

{{/* fleetview.settings gives a part's plain environment variables as YAML. It takes (list $ part). */}}
{{- define "fleetview.settings" -}}
{{- $v := (first .).Values -}}
{{- $part := last . -}}
{{- $env := dict "LOG_LEVEL" $v.logLevel "METRICS_ADDR" ":9090" "FLEET_SOURCE" ($v.source | default "fundament") -}}
{{- if $part.login }}{{ $env = merge $env (include "fleetview.databaseSettings" (first .) | fromYaml) }}{{ end -}}
{{- if $part.account -}}
  {{- $_ := set $env "GARDENER_KUBECONFIG" "/etc/fleetview/garden/kubeconfig" -}}
  {{- with $v.garden.namespaces }}{{ $_ := set $env "GARDEN_NAMESPACES" (join "," .) }}{{ end -}}
  {{- with $v.garden.projectSelector }}{{ $_ := set $env "GARDEN_PROJECT_SELECTOR" . }}{{ end -}}
{{- end -}}
{{- with $part.subjects }}{{ $_ := set $env "GARDEN_ACCESS_SUBJECTS" (join "," .) }}{{ end -}}
{{- if $part.prometheus -}}
  {{- with $v.prometheus.allowedHosts }}{{ $_ := set $env "PROMETHEUS_ALLOWED_HOSTS" (join "," .) }}{{ end -}}
  {{- $env = merge $env (dict "PROMETHEUS_URL" $v.prometheus.url "PROMETHEUS_CLUSTER_LABEL" $v.prometheus.clusterLabel) -}}
  {{- if $v.prometheus.caConfigMap }}{{ $_ := set $env "PROMETHEUS_CA_FILE" "/etc/fleetview/prometheus-ca/ca.crt" }}{{ end -}}
  {{- if $v.prometheus.httpConfigSecret }}{{ $_ := set $env "PROMETHEUS_HTTP_CONFIG" "/etc/fleetview/prometheus-http/config.yaml" }}{{ end -}}
{{- end -}}
{{- if and $part.oidc $v.issuerCAConfigMap }}{{ $_ := set $env "SSL_CERT_FILE" "/etc/fleetview/issuer-ca/ca.crt" }}{{ end -}}
{{- range $name, $value := $part.values.env -}}
  {{- if has $name (list "DATABASE_URL" "JWT_SECRET" "SESSION_SECRET" "OIDC_CLIENT_SECRET" "FLEET_SOURCE" "PROMETHEUS_ALLOWED_HOSTS" "LISTEN_ADDR" "METRICS_ADDR") -}}
    {{- fail (printf "env cannot set %s: it comes from the part's Secret or from the chart" $name) -}}
  {{- end -}}
  {{- if and (eq $name "OIDC_ALLOWED_GROUPS") (kindIs "slice" $value) -}}
    {{- /* A group's name may hold commas. */ -}}
    {{- $value = toJson (toStrings $value) -}}
  {{- end -}}
  {{- $_ := set $env $name (ternary (join "," $value) $value (kindIs "slice" $value)) -}}
{{- end -}}
{{- toYaml $env -}}
{{- end -}}

{{/* fleetview.databaseSettings gives those of every pod that has a DATABASE_URL, as YAML. It takes $. */}}
{{- define "fleetview.databaseSettings" -}}
{{- if (.Values.database | default dict).caConfigMap }}
PGSSLMODE: verify-full
PGSSLROOTCERT: /etc/fleetview/database-ca/ca.crt
{{- end }}
{{- end -}}

{{/* fleetview.volumes gives a part's volumes by name as YAML. It takes (list $ part). */}}
{{- define "fleetview.volumes" -}}
{{- $root := first . -}}
{{- $prometheus := $root.Values.prometheus -}}
{{- $part := last . -}}
{{- if $part.account }}
garden:
{{- if $root.Values.garden.server }}
  configMap: {name: {{ include "fleetview.name" (list $root "garden") }}}
{{- else }}
  secret:
    secretName: {{ $part.values.secret | quote }}
    items: [{key: kubeconfig, path: kubeconfig}]
{{- end }}
{{- with $part.values.gardenTokenSecret | default (include "fleetview.requestedToken" .) }}
garden-token:
  secret:
    secretName: {{ quote . }}
    items: [{key: token, path: token}]
{{- end }}
{{- end }}
{{- with and $part.login ($root.Values.database | default dict).caConfigMap }}
database-ca:
  configMap: {name: {{ quote . }}}
{{- end }}
{{- if and $part.oidc (first .).Values.issuerCAConfigMap }}
issuer-ca:
  configMap: {name: {{ (first .).Values.issuerCAConfigMap | quote }}}
{{- end }}
{{- if and $part.prometheus $prometheus.caConfigMap }}
prometheus-ca:
  configMap: {name: {{ $prometheus.caConfigMap | quote }}}
{{- end }}
{{- if and $part.prometheus $prometheus.httpConfigSecret }}
prometheus-http:
  secret: {secretName: {{ $prometheus.httpConfigSecret | quote }}}
{{- end }}
{{- end -}}

{{/* fleetview.requestedToken names the Secret that Gardener fills for a part, if the chart asks for one. It takes (list $ part). */}}
{{- define "fleetview.requestedToken" -}}
{{- $part := last . -}}
{{- if and $part.account (first .).Values.garden.server (not $part.values.gardenTokenSecret) -}}
{{- include "fleetview.name" (list (first .) (printf "%s-garden-token" (trimPrefix "fleetview-" $part.account))) -}}
{{- end -}}
{{- end -}}

{{/* fleetview.partSecrets gives the Secrets that the migration job makes, as JSON. It takes $. */}}
{{- define "fleetview.partSecrets" -}}
{{- $secrets := list -}}
{{- range $part := include "fleetview.parts" . | fromYaml -}}
  {{- $required := list -}}
  {{- if and $part.account (not $.Values.garden.server) }}{{ $required = append $required "kubeconfig" }}{{ end -}}
  {{- if and $part.tokens (not $part.oidc) }}{{ $required = append $required "JWT_SECRET" }}{{ end -}}
  {{- $secret := dict "secret" $part.values.secret "login" ($part.login | default "") "required" $required -}}
  {{- if $part.oidc }}{{ $secret = merge $secret (dict "optional" (list "OIDC_CLIENT_SECRET" "JWT_SECRET") "random" (list "SESSION_SECRET")) }}{{ end -}}
  {{- if or $part.login $required }}{{ $secrets = append $secrets $secret }}{{ end -}}
{{- end -}}
{{- toJson (dict "namespace" .Release.Namespace "from" .Values.migration.secret "parts" $secrets) -}}
{{- end -}}
