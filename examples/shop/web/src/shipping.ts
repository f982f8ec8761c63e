const FLAT_RATE = 490;
const FREE_FROM = 5000;

export function shippingCost(subtotal: number): number {
  return subtotal >= FREE_FROM ? 0 : FLAT_RATE;
}
