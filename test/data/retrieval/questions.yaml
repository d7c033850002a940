# Model-written and model-labelled. Each question has the joins and the other columns that it needs, which imply its tables.
What was our revenue by category last year?:
  - contract_lines.net_amt
  - contract_lines.contract_id = contracts.id
  - contract_lines.unit_id = units.id
  - units.model_id = models.id
  - models.category_id = categories.id
Utilisation for each branch: [units.state, units.branch_id = branches.id]
What is the churn of each tier?: [clients.closed_on, clients.tier_id = tiers.id]
Headcount by department: [employees.left_on, employees.dept_id = depts.id]
Which suppliers take longest to deliver an order?: [purchase_orders.received_on, purchase_orders.vendor_id = vendors.id]
Which customers have unpaid invoices?:
  - payments.invoice_id = invoices.id
  - invoices.contract_id = contracts.id
  - contracts.client_id = clients.party_id
Name the staff with the highest salary:
  - pay_rates.hourly_wage
  - pay_rates.employee_id = employees.party_id
  - employees.party_id = parties.id
How many units were written off?: [units.state]
How much did we waive in damage claims?: [damage_claims.outcome, damage_claims.amt]
Which branches get the worst reviews?:
  [reviews.stars, reviews.contract_id = contracts.id, contracts.branch_id = branches.id]
Which drivers arrive late most often?: [deliveries.arrived_at, deliveries.driver_id = employees.party_id]
What do the spare parts for a work order cost on average?:
  - spare_parts.price
  - parts_used.spare_part_id = spare_parts.id
  - parts_used.work_order_id = work_orders.id
Which manufacturer's models fail inspection most?:
  - inspections.unit_id = units.id
  - units.model_id = models.id
  - models.make_id = makes.id
How often was each discount code used?: [coupons.code, redemptions.coupon_id = coupons.id]
Deposits that we still hold for returned contracts: [deposits.released_on, deposits.contract_id = contracts.id]
Why do we issue credit notes?: [credit_notes.reason]
How many vans do we have in Norway?:
  [vans.branch_id = branches.id, branches.city_id = cities.id, cities.country_code = countries.code]
How much came in by direct debit in March?: [payments.amt, payments.method_id = payment_methods.id]
Which excavators had a hydraulic leak?:
  - work_orders.fault_id = faults.id
  - work_orders.unit_id = units.id
  - units.model_id = models.id
  - models.category_id = categories.id
How fast do we solve the tickets of Platinum members?:
  - tickets.solved_at
  - tickets.client_id = clients.party_id
  - clients.tier_id = tiers.id
