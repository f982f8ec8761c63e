import { describe, expect, test } from "vitest";

import { shippingCost } from "../src/shipping";

describe("shipping", () => {
  test("has a flat rate", () => {
    expect(shippingCost(850)).toBe(490);
  });

  test("is free from 50 euros", () => {
    expect(shippingCost(5000)).toBe(0);
  });
});
