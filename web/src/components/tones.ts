import { CircleCheck, CircleDashed, CircleDot, CircleX, TriangleAlert } from "lucide-react";

import colours from "./tones.module.css";

/** Each tone has a shape of its own, so that none is told by colour alone. */
export const TONES = {
  good: { Icon: CircleCheck, colours: colours.good },
  bad: { Icon: CircleX, colours: colours.bad },
  warn: { Icon: TriangleAlert, colours: colours.warn },
  neutral: { Icon: CircleDashed, colours: colours.neutral },
  accent: { Icon: CircleDot, colours: colours.accent },
};

export type Tone = keyof typeof TONES;
