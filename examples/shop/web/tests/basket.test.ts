import { expect, test } from "vitest";

import { summary } from "../src/basket";

test("the summary shows goods and shipping", () => {
  expect(summary([{ price: 850, quantity: 2 }])).toBe("€17.00 + €4.90 shipping");
});
