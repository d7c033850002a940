# A small shop: its database, and the handbook that says what the numbers mean.
sources:
  handbook: { type: markdown, path: ./handbook, format: okf }
  shop: { type: sqlite, path: ./shop.sqlite, profile: true } # `npm start` generates it
