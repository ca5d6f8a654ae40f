{{- $subjects := concat (list (printf "%s/fleetview-collector" .Release.Namespace) (printf "%s/fleetview-organization-api" .Release.Namespace)) .Values.extraSubjects }}
# With escalate and bind, garden-access could grant any right to anyone. This
# policy holds it to the one Role and RoleBinding that are its job.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetview-garden-access
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [roles, rolebindings]
  matchConditions:
    - name: from-garden-access
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:fleetview-garden-access"
  variables:
    # dyn, because each of these fields is on only one of the two kinds.
    - name: rules
      expression: "has(dyn(object).rules) && dyn(object).rules != null ? dyn(object).rules : []"
    - name: subjects
      expression: "has(dyn(object).subjects) ? dyn(object).subjects : []"
  validations:
    - message: garden-access may only write objects named fleetview-monitoring-reader
      reason: Forbidden
      expression: object.metadata.name == "fleetview-monitoring-reader"
    - message: garden-access may only grant get on named *.monitoring secrets and *.ca-cluster secrets and config maps
      reason: Forbidden
      expression: >-
        variables.rules.all(rule,
          rule.verbs == ["get"] && rule.apiGroups == [""] &&
          rule.resources in [["secrets"], ["configmaps"]] &&
          has(rule.resourceNames) && size(rule.resourceNames) > 0 &&
          rule.resourceNames.all(name,
            name.endsWith(".ca-cluster") || (name.endsWith(".monitoring") && rule.resources == ["secrets"])))
    - message: garden-access may only bind the Role fleetview-monitoring-reader
      reason: Forbidden
      expression: >-
        request.resource.resource != "rolebindings" ||
        (dyn(object).roleRef.kind == "Role" && dyn(object).roleRef.name == "fleetview-monitoring-reader")
    - message: garden-access may only bind the service accounts {{ join ", " $subjects }}
      reason: Forbidden
      expression: >-
        variables.subjects.all(subject,
          subject.kind == "ServiceAccount" && has(subject.namespace) &&
          subject.namespace + "/" + subject.name in {{ toJson $subjects }})
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetview-garden-access
spec:
  policyName: fleetview-garden-access
  validationActions: [Deny]
