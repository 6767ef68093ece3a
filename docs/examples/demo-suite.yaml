# A suite that the demo's models pass, with no account. See ../suite-files.md.
description: Following instructions

prompts:
  - '{{task}}'

defaultTest:
  assert:
    - { type: not-icontains, value: sorry }
    - { type: latency, threshold: 30000 }

tests:
  - description: Answers in one word
    vars:
      task: Say only "{{word}}".
      word: [north, south]
    assert:
      - { type: equals, value: '{{word}}' }

  - description: Finds a fact in a note
    vars:
      task: The meeting room is Juniper. What is the meeting room?
    assert:
      - { type: contains, value: Juniper }

  - description: Counts
    vars:
      task: Count from 1 to 5.
    assert:
      - { type: regex, value: '1\D+2\D+3\D+4\D+5' }

  - description: Picks out order codes
    vars:
      task: 'List the codes in this note: parcels A1042 and B2277 left today.'
    assert:
      - { type: contains-all, value: [A1042, B2277] }

  - description: Writes JSON
    vars:
      task: Reply with a JSON object whose field "ok" is true, and nothing else.
    assert:
      - type: is-json
        value:
          type: object
          required: [ok]
          properties:
            ok: { const: true }
