SET = uov-r3-Ip-pkc

example: main.c
	$(CC) $(CFLAGS) -I$(shell pkg-config --variable=includedir oilproof)/oilproof/$(SET) main.c \
		$(shell pkg-config --libs oilproof) -Wl,-rpath,$(shell pkg-config --variable=libdir oilproof) -o $@
