(* Key derivation, block by block as in kernels.h, on one equation at a time. *)
(*                                                                            *)
(*          blocks F a b == a form in two groups of variables                 *)
(*        layers F a b c == a form in three                                   *)
(*  join Q, join_layers Q == its matrix                                       *)
(*            derive O Q == Q o [1 O; 0 1]                                    *)
(*  derive_layers T1 X T3 Q == Q o [1 T1 0; 0 1 0; 0 0 1]                     *)
(*                               o [1 0 X; 0 1 T3; 0 0 1]                     *)
From Oilproof Require Import prelude schur quadratic.

Record blocks (F : fieldType) a b := Form2 {
  square : 'M[F]_a; cross : 'M[F]_(a, b); corner : 'M[F]_b }.

(* [front] holds blocks 1, 2 and 5. *)
Record layers (F : fieldType) a b c := Form3 {
  front : blocks F a b;
  block3 : 'M[F]_(a, c); block6 : 'M[F]_(b, c); block9 : 'M[F]_c }.

Section Derive.
Variable F : fieldType.

Section Two.
Variables a b : nat.
Implicit Types (Q : blocks F a b) (O : 'M[F]_(a, b)).

Definition join Q := block_mx (square Q) (cross Q) 0 (corner Q).

Definition derive O Q :=
  let X := cross Q + square Q *m O in
  Form2 (square Q) (X + (square Q)^T *m O) (corner Q + upper (O^T *m X)).

Lemma form_join Q x y : form (join Q) (col_mx x y) (col_mx x y) =
  form (square Q) x x + form (cross Q) x y + form (corner Q) y y.
Proof. by rewrite form_col !form_row form0 add0r. Qed.

Theorem derive_correct O Q z :
  form (join (derive O Q)) z z = form (join Q) (shear O *m z) (shear O *m z).
Proof.
rewrite -[z]vsubmxK mul_shear !form_join /=; move: (usubmx z) (dsubmx z) => x y.
rewrite (formD (corner Q)) form_upper form_mull !formD !form_mulr form_tr !formDl !formDr.
by rewrite !addrA [LHS](ACl (1*3*4*7*2*6*5)).
Qed.

Lemma join_triangular Q :
  triangular (square Q) -> triangular (corner Q) -> triangular (join Q).
Proof.
move=> t1 t2 i j; rewrite mxE; case: splitP => i' ->; rewrite mxE.
  case: splitP => j' -> => [/t1 //|/ltn_trans/(_ (ltn_ord i'))].
  by rewrite ltnNge leq_addr.
by case: splitP => j' ->; rewrite ?mxE // ltn_add2l => /t2.
Qed.

(* So the coefficients are those of the composition, too. *)
Theorem derive_coefficients O Q : triangular (square Q) -> triangular (corner Q) ->
  join (derive O Q) = upper ((shear O)^T *m join Q *m shear O).
Proof.
move=> t1 t2; apply: form_inj => [||z]; last 2 first.
- exact: upper_triangular.
- by rewrite derive_correct form_upper form_mulr form_mull.
by apply: join_triangular => //; apply: triangularD t2 (upper_triangular _).
Qed.

End Two.

Variables a b c : nat.
Implicit Types Q : layers F a b c.

Definition merge Q :=
  Form2 (join (front Q)) (col_mx (block3 Q) (block6 Q)) (block9 Q).
Definition join_layers Q := join (merge Q).

Definition derive_layers T1 X T3 Q :=
  let Q1 := Form3 (derive T1 (front Q))
                  (block3 Q) (block6 Q + T1^T *m block3 Q) (block9 Q) in
  let Q2 := derive (col_mx X T3) (merge Q1) in
  Form3 (front Q1) (usubmx (cross Q2)) (dsubmx (cross Q2)) (corner Q2).

Definition shear_layers (T1 : 'M[F]_(a, b)) X (T3 : 'M_(b, c)) :=
  block_mx (shear T1) 0 0 1%:M *m shear (col_mx X T3).

Lemma mul_shear_layers T1 X T3 u x1 (x2 : 'cV_c) :
  shear_layers T1 X T3 *m col_mx (col_mx u x1) x2 =
  col_mx (col_mx (u + X *m x2 + T1 *m (x1 + T3 *m x2)) (x1 + T3 *m x2)) x2.
Proof.
rewrite -mulmxA mul_shear mul_block_col !mul0mx addr0 add0r mul1mx.
by rewrite (mul_col_mx X) add_col_mx mul_shear.
Qed.

Lemma shear_layers_unit T1 X T3 : shear_layers T1 X T3 \in unitmx.
Proof.
by rewrite unitmx_mul shear_unit unitmxE !det_ublock !det1 !mulr1 unitr1.
Qed.

Theorem derive_layers_correct T1 X T3 Q z :
  let w := shear_layers T1 X T3 *m z in
  form (join_layers (derive_layers T1 X T3 Q)) z z = form (join_layers Q) w w.
Proof.
rewrite /= {1}/join_layers {1}/merge /= vsubmxK -mulmxA.
rewrite (derive_correct (col_mx X T3) (Form2 _ _ _)) -[shear _ *m z]vsubmxK.
move: (usubmx _) (dsubmx _) => x y.
rewrite mul_block_col !mul0mx addr0 add0r mul1mx !form_join /= derive_correct.
congr (_ + _ + _); rewrite -[x]vsubmxK mul_shear !form_col formD form_mull formDl.
by rewrite addrA addrAC.
Qed.

Definition triangular_layers Q :=
  [/\ triangular (square (front Q)), triangular (corner (front Q)) & triangular (block9 Q)].

Lemma join_layers_triangular Q : triangular_layers Q -> triangular (join_layers Q).
Proof. by case=> t1 t5 t9; do 2!apply: join_triangular => //. Qed.

Lemma derive_layers_triangular T1 X T3 Q :
  triangular_layers Q -> triangular_layers (derive_layers T1 X T3 Q).
Proof. by case=> t1 t5 t9; split => //; apply: triangularD (upper_triangular _). Qed.

Theorem derive_layers_coefficients T1 X T3 Q : triangular_layers Q ->
  join_layers (derive_layers T1 X T3 Q) =
  upper ((shear_layers T1 X T3)^T *m join_layers Q *m shear_layers T1 X T3).
Proof.
move=> tQ; apply: form_inj => [||z].
- exact/join_layers_triangular/derive_layers_triangular.
- exact: upper_triangular.
by rewrite derive_layers_correct form_upper form_mulr form_mull.
Qed.

End Derive.
