/** A scene in front of a class: embedded, presented, or handed on. */

import type { Feature } from "../../workbench/feature.ts";
import { FigureFooter, FigureTools, HeaderButtons } from "./Buttons.tsx";
import "./lectures.css";
import "./present.css";

export const lectures: Feature = { slots: { header: HeaderButtons, toolbar: FigureTools, footer: FigureFooter } };
