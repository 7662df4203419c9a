import type { TokenizerFamily } from '../cost/model.ts';

/** Sander Land's ctok (MIT), at one commit. */
export const vocabularyAddress =
  'https://raw.githubusercontent.com/sanderland/ctok/70872fd4981dc5990267923235b4114535bb4473/ctok/data/';

export const vocabularyFiles: Record<TokenizerFamily, { name: string; sha256: string }> = {
  new: { name: 'pieces_v4_7.json', sha256: 'f027eb7228d1ac21c743d61963ecfdc5993e18c2cc4153fdd2f92d900776cf19' },
  old: { name: 'pieces_v3.json', sha256: 'db4bf1474d51e3474779a27bcc417b894289438e9d26c8a8bad6e800e76ae311' },
};
