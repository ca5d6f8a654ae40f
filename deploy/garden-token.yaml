# Has Gardener's token requestor keep a garden token in a Secret, under the key `token`. Put a part's name in
# place of PART, and apply this to the garden's runtime cluster, in the namespace where Fleetview runs.
apiVersion: v1
kind: Secret
metadata:
  name: fleetview-PART-token
  labels:
    resources.gardener.cloud/purpose: token-requestor
    resources.gardener.cloud/class: garden
  annotations:
    serviceaccount.resources.gardener.cloud/name: fleetview-PART
    serviceaccount.resources.gardener.cloud/namespace: fleetview
    serviceaccount.resources.gardener.cloud/token-expiration-duration: 12h
