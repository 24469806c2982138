# A UI plan for web-app.js. With the app running:
#
#   PASSWORD='correct horse' mcp-uat run examples/ui-plan.yaml --var APP=http://127.0.0.1:3000 --secret PASSWORD
version: "1.0"

metadata:
  server_name: expenses
  mode: ui
  generated_at: "2026-03-01T09:30:00Z"
  execution_mode: standard

tool_inventory:
  - { name: ui_open, category: Browser }
  - { name: ui_fill, category: Browser }
  - { name: ui_click, category: Browser }
  - { name: ui_read, category: Browser }

phases:
  - id: P01
    name: Sign in
    purpose: A user with the right password gets in.
    tests:
      - id: P01-001
        name: A visitor is sent to sign in
        tool: ui_open
        parameters: { url: "${APP}/expenses" }
        pass_criteria: [response.title equals "Sign in"]

      - id: P01-002
        name: The password can be typed
        tool: ui_fill
        parameters: { locator: label=Password, value: "${PASSWORD}" }
        pass_criteria: [Call succeeds]

      - id: P01-003
        name: Signing in leads to the expenses
        tool: ui_click
        parameters: { locator: "role=button[name='Sign in']" }
        pass_criteria: [response.title equals "Expenses"]

      - id: P01-004
        name: A new session has no claims
        tool: ui_read
        parameters: { locator: role=status }
        pass_criteria: ['response.text equals "Total: 0"']
