// Validates the OpenAPI description on standard input.
import { json } from "node:stream/consumers";
import SwaggerParser from "@apidevtools/swagger-parser";

await SwaggerParser.validate(await json(process.stdin), { resolve: { external: false } });
