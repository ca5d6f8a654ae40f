apiVersion: v2
name: gardener-extension
description: The Gardener extension tenant-metrics, which lets a shoot's Prometheus see the pods of all namespaces.
version: 0.2.0
appVersion: 0.2.0
