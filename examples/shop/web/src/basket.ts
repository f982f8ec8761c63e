import { formatPrice } from "./price";
import { shippingCost } from "./shipping";

export interface Line {
  price: number;
  quantity: number;
}

export function summary(lines: Line[]): string {
  const subtotal = lines.reduce((sum, line) => sum + line.price * line.quantity, 0);
  return `${formatPrice(subtotal)} + ${formatPrice(shippingCost(subtotal))} shipping`;
}
