apiVersion: v2
name: fleetview
description: The fleet view of a Gardener landscape, with its collector and three APIs.
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
