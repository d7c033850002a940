CREATE TABLE customers ( -- People who have an account with the shop
  id INTEGER PRIMARY KEY,
  email TEXT NOT NULL UNIQUE,
  country TEXT NOT NULL, -- ISO 3166 code of the billing address
  signed_up_on TEXT NOT NULL
);

CREATE TABLE products ( -- The teas and teaware on sale
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  category TEXT NOT NULL,
  price_cents INTEGER NOT NULL -- Today's list price, without tax
);

CREATE TABLE orders ( -- One row for each checkout
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers,
  status TEXT NOT NULL DEFAULT 'placed', -- placed, shipped, cancelled or refunded
  placed_on TEXT NOT NULL,
  shipped_on TEXT, -- The day on which the order counts as revenue
  shipping_cents INTEGER NOT NULL
);
CREATE INDEX orders_by_customer ON orders (customer_id, placed_on);

CREATE TABLE order_lines ( -- The products in an order
  order_id INTEGER NOT NULL REFERENCES orders,
  product_id INTEGER NOT NULL REFERENCES products,
  quantity INTEGER NOT NULL,
  unit_price_cents INTEGER NOT NULL, -- What the customer paid for one, without tax
  PRIMARY KEY (order_id, product_id)
);

CREATE VIEW monthly_revenue AS -- Revenue by the month of shipping
SELECT substr(o.shipped_on, 1, 7) AS month, sum(l.quantity * l.unit_price_cents) AS revenue_cents
FROM orders o JOIN order_lines l ON l.order_id = o.id
WHERE o.status = 'shipped'
GROUP BY month;
