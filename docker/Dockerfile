# From the repository's root: docker build -f docker/Dockerfile -t sallyport .
FROM node:26-alpine AS build
WORKDIR /source
COPY . .
RUN docker/assemble /opt/sallyport

FROM node:26-alpine
COPY --from=build /opt/sallyport /opt/sallyport
# A new volume takes its owner from the folder that it covers.
RUN ln -s /opt/sallyport/dist/bin/sallyport.cjs /usr/local/bin/sallyport \
  && install -d -o 1000 -g 1000 -m 0700 /var/lib/sallyport \
  && install -d -o 1000 -g 1000 -m 0755 /var/lib/sallyport/public

# With these, every command finds /etc/sallyport/sallyport.toml and keeps its state in /var/lib/sallyport.
ENV XDG_CONFIG_HOME=/etc XDG_STATE_HOME=/var/lib
USER 1000:1000
EXPOSE 3128
ENTRYPOINT ["sallyport"]
CMD ["serve", "--listen", "0.0.0.0:3128"]
