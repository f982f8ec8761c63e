import { expect, test } from "vitest";

import { formatPrice } from "../src/price";

test("a price has two decimals", () => {
  expect(formatPrice(1200)).toBe("€12.00");
});
