# docs/install.md and docs/fundament.md walk through these. You write one Secret, migration.secret.
# The migration job makes one for each part from it, so that no part can read another's credentials.

# Where the fleet comes from: fundament or gardener. A database keeps the one that it was set up with.
source: fundament

image:
  # Required. Each part's image is <registry>/<binary>:<tag>.
  registry: ""
  # The chart's appVersion when empty.
  tag: ""
  # For a private registry, as in [{name: registry-login}].
  pullSecrets: []

logLevel: info

prometheus:
  # The domains that a shoot's Prometheus may be in. Empty means the ingress domains of the garden's Seeds.
  allowedHosts: []
  # per-shoot, or the URL of one central store.
  url: per-shoot
  # With a central store: the label that holds the shoot's technical id, and a
  # Secret with the key config.yaml. Its other keys are mounted beside that file.
  clusterLabel: cluster
  httpConfigSecret: ""
  # A ConfigMap whose key ca.crt has further roots to trust.
  caConfigMap: ""

database:
  # A ConfigMap whose key ca.crt has the CA of PostgreSQL's certificate. Every part then verifies that certificate and its host name.
  caConfigMap: ""

garden:
  # The server and the certificate-authority-data of the garden's kubeconfig. With a server, the chart writes each part's
  # kubeconfig, and has gardener-operator issue and renew its token. Without, a part needs the key kubeconfig.
  server: ""
  certificateAuthorityData: ""
  # Where the chart fleetview-garden is installed in the garden cluster.
  serviceAccountNamespace: fleetview
  # With the source gardener, the only garden namespaces to read. With fundament,
  # those that are ours although their Project has no label.
  namespaces: []
  # With the source gardener, a label selector for Projects. Empty means all.
  projectSelector: ""

migration:
  enabled: true
  # Your consent to convert a database in the old layout, which shuts out the fun_* logins: see CHANGELOG.md.
  # On any other database it has no effect.
  isolated: false
  # Key DATABASE_URL, for a database administrator. Also OIDC_CLIENT_SECRET, JWT_SECRET and kubeconfig, where a part needs them.
  secret: fleetview-migration
  # Whether the job makes each part's Secret, and sets the password of its login. It never changes a Secret that you wrote.
  secrets: true
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 256Mi}

collector:
  # Runs when the staff API does, unless this is false. One replica of `collector sync`
  # then runs in its place, with the values below. That needs a kubeconfig only with the source gardener.
  enabled: null
  # Keys DATABASE_URL (role fleetview_collector) and kubeconfig.
  secret: fleetview-collector
  # Outside the runtime cluster: a Secret whose key token has a garden token that you renew. That needs no restart.
  # A kubeconfig of your own names it with `tokenFile: /etc/fleetview/garden-token/token`.
  gardenTokenSecret: ""
  replicas: 2
  # Further settings, such as {INVENTORY_INTERVAL: 5m}. Every part takes these.
  env: {}
  # Above 30,000 Shoots, raise the memory limit to 1Gi.
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 512Mi}

# A ConfigMap whose key ca.crt has the CA of the OpenID Connect issuer, if that is a private one.
issuerCAConfigMap: ""

staffApi:
  enabled: true
  # Keys DATABASE_URL (role fleetview_staff_api) and JWT_SECRET. With OpenID Connect
  # also SESSION_SECRET and OIDC_CLIENT_SECRET, and JWT_SECRET may be left out.
  secret: fleetview-staff-api
  replicas: 2
  # OIDC_ISSUER_URL here turns OpenID Connect on, with OIDC_CLIENT_ID, OIDC_REDIRECT_URL and OIDC_ALLOWED_GROUPS.
  env: {}
  # No Ingress is made while host is empty. Use a restricted host. For Fundament's
  # staff tokens, it must share the domain of the dcim_auth cookie.
  ingress: {host: "", className: "", tlsSecret: "", annotations: {}}
  # The same for the Gateway API, beside the Ingress or in its place. parentRefs names the Gateway, which ends TLS.
  httpRoute: {host: "", parentRefs: [], annotations: {}}
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 256Mi}

publicApi:
  # Unless you say, it runs with the source fundament, or if it has a host.
  enabled: null
  # Key DATABASE_URL (role fleetview_public_api).
  secret: fleetview-public-api
  replicas: 2
  env: {}
  ingress: {host: "", className: "", tlsSecret: "", annotations: {}}
  httpRoute: {host: "", parentRefs: [], annotations: {}}
  resources:
    requests: {cpu: 20m, memory: 32Mi}
    limits: {memory: 128Mi}

organizationApi:
  enabled: false
  # Keys DATABASE_URL (role fleetview_tenant_api), JWT_SECRET and kubeconfig.
  secret: fleetview-organization-api
  gardenTokenSecret: ""
  replicas: 2
  env: {}
  ingress: {host: "", className: "", tlsSecret: "", annotations: {}}
  httpRoute: {host: "", parentRefs: [], annotations: {}}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

gardenAccess:
  enabled: true
  # Key kubeconfig.
  secret: fleetview-garden-access
  gardenTokenSecret: ""
  # Further service accounts to grant to, as namespace/name.
  extraSubjects: []
  env: {}
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 256Mi}

networkPolicy:
  enabled: true
  # Who may call the APIs, and who may scrape /metrics. An empty list admits
  # nobody. An API's own ingressFrom replaces this one, which admits every pod: narrow it to your gateway's.
  ingressFrom:
    - namespaceSelector: {}
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  databasePort: 5432
  # Where PostgreSQL is. An empty list allows that port anywhere.
  databaseTo: []
  # The ports of the garden, the shoots' Prometheus, the OpenID Connect issuer and this cluster's API server.
  # In a runtime cluster or a seed, kube-proxy leads past the load balancer to istio's pods, at 9443.
  httpsPorts: [443, 6443, 9443]
  # Further egress rules for the parts that reach those, such as one for a store inside the cluster.
  extraEgress: []

# For the Prometheus operator. The labels are those by which your Prometheus selects them. Admit it in networkPolicy.metricsFrom.
serviceMonitor: {enabled: false, labels: {}}
prometheusRule: {enabled: false, labels: {}}

podAnnotations: {}
nodeSelector: {}
tolerations: []
