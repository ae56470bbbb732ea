id: practice-debug-page

info:
  name: Debug page is public
  author: glacis
  severity: high
  description: The practice site shows its debug console to anyone.
  remediation: Open the practice site's home page, and press "Fix it".
  tags: exposure,practice

http:
  - method: GET
    path:
      - "{{BaseURL}}/debug"
    matchers-condition: and
    matchers:
      - type: status
        status: [200]
      - type: word
        words: ["Practice debug console"]
