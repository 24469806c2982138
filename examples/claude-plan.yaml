# A plan for notes-server.js with two tests that need Claude: a criterion in prose, and a goal.
version: "1.0"

metadata:
  server_name: notes
  mode: mcp
  generated_at: "2026-03-01T09:30:00Z"
  execution_mode: standard

tool_inventory:
  - { name: create_note, category: Notes }
  - { name: get_note, category: Notes }
  - { name: list_notes, category: Notes }
  - { name: update_note, category: Notes }
  - { name: delete_note, category: Notes }

phases:
  - id: P01
    name: Judgement
    purpose: A refusal changes nothing, and a model can use the tools.
    tests:
      - id: P01-001
        name: create_note makes a shopping list
        tool: create_note
        parameters: { title: Shopping, body: milk }
        pass_criteria:
          - response.id exists
        store:
          NOTE_ID: response.id

      - id: P01-002
        name: create_note refuses an empty title
        tool: create_note
        mode: negative
        isolation: true
        parameters: { title: "", body: stray }
        pass_criteria:
          - Returns error response
          - No note was created with the body "stray"

      # Claude pursues the goal. The test's own call then reads the final state.
      - id: P01-003
        name: A model can edit a note that it knows by title
        goal: Change the body of the note titled Shopping to exactly "oat milk"
        tools: [list_notes, get_note, update_note]
        tool: get_note
        parameters:
          id: ${NOTE_ID}
        pass_criteria:
          - Calls list_notes then update_note
          - Takes at most 4 turns
          - response.body equals "oat milk"

  - id: P02
    name: Cleanup
    purpose: Nothing is left behind.
    tests:
      - id: P02-001
        name: delete_note removes the shopping list
        tool: delete_note
        parameters:
          id: ${NOTE_ID}
        pass_criteria:
          - Call succeeds
