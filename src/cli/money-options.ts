import { InvalidArgumentError, type Command } from 'commander';
import { createPricing, type MoneySettings, type Pricing } from '../cost/pricing.ts';

export type MoneyOptions = { currency?: string; rate?: number };

export function addMoneyOptions(command: Command): Command {
  return command
    .option('--currency <code>', 'show money in this currency, such as EUR', currencyCode)
    .option('--rate <number>', 'units of that currency to one US dollar', positiveNumber);
}

/** The options win over the config. The config's rate belongs to the config's currency alone. */
export function pricingFrom(options: MoneyOptions, config: MoneySettings): Pricing {
  const configured = config.currency?.toUpperCase();
  const currency = options.currency ?? configured;
  const rate = options.rate ?? (currency === configured ? config.rate : undefined);
  return createPricing({ currency, rate, prices: config.prices });
}

export function positiveNumber(value: string): number {
  const number = /^\d*\.?\d+$/.test(value.trim()) ? Number(value) : 0;
  if (number <= 0) throw new InvalidArgumentError('Give a number above zero, with a point for decimals, such as 0.92.');
  return number;
}

function currencyCode(value: string): string {
  if (!/^[a-z]{3}$/i.test(value.trim())) throw new InvalidArgumentError('Give a three-letter code, such as EUR.');
  return value.trim().toUpperCase();
}
