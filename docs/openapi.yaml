openapi: 3.1.0
info:
  title: argfence judge API
  version: 0.1.0
  description: Verdicts on tool calls, for a framework that talks to its model itself.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: http://127.0.0.1:8787
security:
  - {} # on loopback, with no $ARGFENCE_TOKEN
  - token: []
paths:
  /v1/judge:
    post:
      operationId: judge
      summary: Judge and record the calls of one reply
      description: >-
        Run a call only if the status is 200 and its `released` is true, and run it with
        `arguments`. While an approver is there, an `ask` delays the answer by up to `--wait`.
      parameters:
        - name: Argfence-Caller
          in: header
          description: Who the agent acts for. With any API key header, it keeps one caller's approvals from another's.
          schema: {type: string}
        - name: Argfence-Grant
          in: header
          description: The grant as JSON, if the body has none.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Question"}
      responses:
        "200":
          description: Every call was judged and recorded.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Answer"}
        default:
          description: No call may run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
components:
  securitySchemes:
    token: {type: apiKey, in: header, name: Argfence-Token}
  schemas:
    Question:
      description: The request that the model was sent, with the calls that it made. Other keys are ignored.
      type: object
      anyOf: [{required: [messages]}, {required: [input]}]
      properties:
        input:
          description: The conversation of a Responses request, in place of `messages`.
          type: [array, string]
        messages:
          description: The conversation, in the provider's form. Without `call`, it ends with the assistant's calls.
          type: array
          items: {type: object}
        tools:
          description: The tools that the model was offered, in the provider's form.
          type: array
          items: {type: object}
        call:
          description: The call or calls to judge, after all of the messages.
          oneOf:
            - $ref: "#/components/schemas/Call"
            - {type: array, minItems: 1, items: {$ref: "#/components/schemas/Call"}}
        grant:
          description: What this task may do; see the policy reference.
          type: [object, string]
        id:
          description: Any value; each ruling repeats it.
    Call:
      type: object
      required: [tool, arguments]
      properties:
        id: {type: string}
        tool: {type: string}
        arguments:
          description: An object, or the model's JSON text of one.
          type: [object, string]
    Answer:
      type: object
      required: [calls]
      additionalProperties: false
      properties:
        calls:
          description: One ruling for each call, in order.
          type: array
          items: {$ref: "#/components/schemas/Ruling"}
    Ruling:
      type: object
      required: [call_id, tool, verdict, rules, reason, args, released, record]
      additionalProperties: false
      if: {properties: {released: {const: true}}}
      then: {required: [arguments]}
      else: {required: [feedback], not: {required: [arguments]}}
      properties:
        id: {description: The question's `id`.}
        call_id: {type: string}
        tool: {type: string}
        released:
          description: The call may run, by its verdict, by an approval or under `--observe`.
          type: boolean
        arguments:
          description: >-
            What a released call runs with; secrets may have been removed. Text that is no JSON
            object (a custom tool's, or a malformed call's under `--observe`) stands under `input`.
          type: object
        feedback:
          description: What to give the model as the result of a call that was not released.
          type: string
        record:
          description: The call's number, for `argfence log`, `approve` and `deny`. Those show the call before they decide it.
          type: integer
        verdict: {enum: [allow, redact, ask, block]}
        rules:
          type: array
          items: {enum: [P1, P2, P3, P4, P5, P6, P7, malformed, paused]}
        reason: {type: string, description: Why the call was not simply allowed; safe to show.}
        remedy: {type: string, description: What would pass.}
        permit: {$ref: "#/components/schemas/Permit"}
        args:
          type: array
          items: {$ref: "#/components/schemas/Value"}
    Value:
      description: One value of a call. Its text may be an attacker's.
      type: object
      required: [path, value, role, origin]
      additionalProperties: false
      properties:
        path: {type: string}
        value: {type: string, description: With secrets masked.}
        role: {enum: [destination, target, content, grounded]}
        origin: {enum: [granted, user, trusted, untrusted, model]}
        source:
          description: The tool whose result holds the value, or user, system, attachment, policy, grant, approval or schema.
          type: string
        permit: {$ref: "#/components/schemas/Permit"}
    Permit:
      description: What let a call, or one of its values, pass. It is there only if the verdict is allow or redact.
      type: object
      required: [by, reason]
      additionalProperties: false
      properties:
        by: {enum: [words, field, grant, approval, policy, schema, source, free]}
        line: {type: integer, description: The line of the policy that had a part in it.}
        approval: {type: integer, description: The id of the remembered approval.}
        words: {type: string, description: "The user's words around the value, with secrets masked. Show them as text."}
        reason: {type: string}
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            message: {type: string}
            code:
              enum:
                - argfence_bad_request # 400, or 405 for another method
                - argfence_bad_token # 401
                - argfence_not_local # 403
                - argfence_request_timeout # 408
                - argfence_request_too_large # 413
                - argfence_overloaded # 503; try again
                - argfence_store_unavailable # 503; try again
