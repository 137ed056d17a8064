# You may edit this file; the next goalsort command takes the changes in. Change a name or a predicate, delete a
# category, or add one with a name and no id. To merge, list the predicates under `any_of` in one; delete the rest.
format: 1
goal: Why is the customer unhappy?
categories:
- id: c1
  name: Late
  predicate: This text is about delay.
  count: 90
  children: []
- id: c2
  name: damage
  predicate: This text is about damage.
  count: 60
  children: []
- id: c3
  name: billing
  predicate: This text is about billing.
  count: 30
  children: []
- id: c4
  name: garden
  predicate: This text is about garden.
  count: 20
  children: []
