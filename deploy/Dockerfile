# Untested: this image has never been built. Build from the repository's root: docker build -f deploy/Dockerfile .
FROM node:20-slim AS build
WORKDIR /glacis
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:20-slim
WORKDIR /glacis
COPY --from=build /glacis .
RUN mkdir /data && chown node /data
USER node
ENV GLACIS_HOST=0.0.0.0 GLACIS_DATA_DIR=/data
EXPOSE 4000
ENTRYPOINT ["node", "dist/cli/main.js"]
CMD ["serve"]
