apiVersion: v2
name: fleetview-garden
description: Fleetview's identities and rights in the garden cluster.
version: 0.2.0
# ValidatingAdmissionPolicy is stable from 1.30.
kubeVersion: ">=1.30.0-0"
