categories:
  - name: Late delivery
    predicate: This text is about a late delivery.
  - name: Billing
    predicate: This text is about a wrong charge.
  - name: spoiled food # Without a predicate, one is made from the name.
