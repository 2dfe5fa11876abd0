/** One of the Workers that compute a site's maps. */

import { endsOf, type Tile } from "./tile.ts";

onmessage = ({ data }: MessageEvent<Tile>) => postMessage(endsOf(data));
