apiVersion: v2
name: fleetview
description: The fleet view of a Fundament platform, with its collector and three APIs.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
