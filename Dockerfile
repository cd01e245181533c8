# The official image with snowid in it. With "--target extension", snowid's files alone, for a
# server of version 18 or later to mount.
ARG POSTGRES=18

FROM postgres:$POSTGRES AS build
RUN apt-get update \
 && apt-get install -y --no-install-recommends g++ make libssl-dev "postgresql-server-dev-$PG_MAJOR"
COPY . /snowid
WORKDIR /snowid
RUN make with_llvm=no install DESTDIR=/server
RUN make with_llvm=no install DESTDIR=/extension pkglibdir=/lib datadir=/share

FROM scratch AS extension
COPY --from=build /extension /
COPY LICENSE /licenses/snowid/

FROM postgres:$POSTGRES
COPY --from=build /server /
