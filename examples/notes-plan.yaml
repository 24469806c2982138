# A short plan for notes-server.js. P01-004 fails, on that server's deliberate bug.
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
  - id: P00
    name: Preflight
    purpose: The server answers.
    tests:
      - id: P00-001
        name: list_notes gives a list
        tool: list_notes
        parameters: {}
        pass_criteria:
          - response.notes is an array

  - id: P01
    name: Notes
    purpose: A note can be made and changed.
    prerequisites: [P00]
    tests:
      - id: P01-001
        name: create_note makes a note
        tool: create_note
        parameters:
          title: ${RUN_ID} first
        pass_criteria:
          - Returns note object with id field
          - response.title equals "${RUN_ID} first"
        store:
          NOTE_ID: response.id

      - id: P01-002
        name: create_note refuses a note with no title
        tool: create_note
        mode: negative
        isolation: true
        execution_mode: standard
        parameters: {}
        pass_criteria:
          - Returns error response
          - Error mentions "title"

      - id: P01-003
        name: update_note accepts a new title
        tool: update_note
        parameters:
          id: ${NOTE_ID}
          title: ${RUN_ID} renamed
        pass_criteria:
          - Call succeeds

      - id: P01-004
        name: get_note shows the new title
        tool: get_note
        execution_mode: standard
        needs: [P01-003]
        parameters:
          id: ${NOTE_ID}
        pass_criteria:
          - response.title equals "${RUN_ID} renamed"

  - id: P02
    name: Cleanup
    purpose: Nothing is left behind.
    tests:
      - id: P02-001
        name: delete_note removes the note
        tool: delete_note
        parameters:
          id: ${NOTE_ID}
        pass_criteria:
          - Call succeeds
