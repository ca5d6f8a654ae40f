# For a Fleetview outside the runtime cluster: has Gardener's token requestor keep a garden token in a Secret, under
# the key `token`. Put a part's name in place of PART, apply this to the runtime cluster, and copy the Secret from there.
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
