apiVersion: apps/v1
kind: Deployment
metadata:
  name: autotester
spec:
  replicas: 3
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: autotester}
  template:
    metadata:
      labels: {app.kubernetes.io/name: autotester}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # A write that is under way at SIGTERM may take 30 s.
      terminationGracePeriodSeconds: 60
      # A preference, so that a lost node's pod may start on a node that has one already.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: autotester}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: autotester
          image: autotester
          args: [serve, --config, /etc/autotester/autotester.yaml]
          ports:
            - {name: webhook, containerPort: 8080}
            - {name: dashboard, containerPort: 8081}
          # No probe asks /readyz. It also fails while Jenkins or one repository is in trouble, which
          # would take pods that can store deliveries, and their dashboard, out of the Services.
          startupProbe: # The bot listens once the tables are upgraded, which may take an hour.
            httpGet: {path: /healthz, port: webhook}
            periodSeconds: 5
            failureThreshold: 720
          readinessProbe:
            httpGet: {path: /healthz, port: webhook}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: webhook}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop: # Keeps answering until the Services have stopped sending to this pod.
              exec: {command: [sleep, "5"]}
          # No limits: a git child's memory depends on the repository.
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/autotester, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/autotester, readOnly: true}
            - {name: state, mountPath: /var/lib/autotester}
      volumes:
        - name: config
          configMap: {name: autotester}
        - name: secrets
          secret: {secretName: autotester, defaultMode: 0440}
        - name: state # Only git mirrors, which are a cache.
          emptyDir: {}
