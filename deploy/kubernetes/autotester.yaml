listen: 0.0.0.0:8080
state_dir: /var/lib/autotester
database: {file: /run/secrets/autotester/database-url}
dashboard:
  listen: 0.0.0.0:8081
  password: {file: /run/secrets/autotester/dashboard-password}
github:
  token: {file: /run/secrets/autotester/github-token}
  webhook_secret: {file: /run/secrets/autotester/webhook-secret}
jenkins:
  main:
    url: https://jenkins.example.org
    user: autotester
    token: {file: /run/secrets/autotester/jenkins-token}
repos:
  example/project:
    jobs: [project-gcc]
