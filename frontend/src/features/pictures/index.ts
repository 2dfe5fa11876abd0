/** Stills, video and tables of a scene. */

import type { Feature } from "../../workbench/feature.ts";
import { PictureDownloads } from "./PictureDownloads.tsx";
import "./pictures.css";

export const pictures: Feature = { slots: { share: PictureDownloads } };
