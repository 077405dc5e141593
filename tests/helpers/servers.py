"""usage: servers.py KIND PREFIX

Something for a sandboxed command to reach, or fail to: HTTP on loopback (tcp), HTTP on the Unix
socket PREFIX.sock (unix), or a name server on loopback's port 53, for a private network (dns).
Writes its address to PREFIX.address, and a line for each client to PREFIX.log.
"""
import os
import socket
import struct
import sys


def listen(kind: str, prefix: str) -> tuple[socket.socket, str]:
    if kind == "dns":
        server = socket.socket(type=socket.SOCK_DGRAM)
        server.bind(("127.0.0.1", 53))
        return server, "127.0.0.1:53"
    if kind == "unix":
        server = socket.create_server(prefix + ".sock", family=socket.AF_UNIX)
        os.chmod(prefix + ".sock", 0o666)
        return server, prefix + ".sock"
    server = socket.create_server(("127.0.0.1", 0))
    return server, f"127.0.0.1:{server.getsockname()[1]}"


def answer_query(query: bytes) -> bytes:
    """Every name has the address 127.0.0.1, and no other record."""
    question = query[12:query.index(0, 12) + 5]
    wants_address = question[-4:-2] == b"\0\1"
    record = struct.pack(">HHHIH4B", 0xC00C, 1, 1, 60, 4, 127, 0, 0, 1) if wants_address else b""
    return query[:2] + struct.pack(">5H", 0x8180, 1, wants_address, 0, 0) + question + record


def main(kind: str, prefix: str) -> None:
    server, address = listen(kind, prefix)
    with open(prefix + ".log", "w", buffering=1) as log:
        with open(prefix + ".address", "w") as file:
            file.write(address)
        while kind == "dns":
            query, client_address = server.recvfrom(512)
            print("query", file=log)
            server.sendto(answer_query(query), client_address)
        while True:
            with server.accept()[0] as client:
                peer = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
                print("client", struct.unpack("3i", peer)[1], file=log)
                if client.recv(65536):
                    client.sendall(b"HTTP/1.0 200 OK\r\n\r\nserved\n")


main(*sys.argv[1:])
